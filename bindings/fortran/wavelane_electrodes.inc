! The procedures of wavelane_electrodes: part of wavelane.f90. Positions have the shape (3, atoms).

!> `electrode` counts from 1.
subroutine set_atoms(self, positions, electrode, eta, stat, errmsg)
    class(wavelane_electrodes), intent(inout) :: self
    real(dp), intent(in) :: positions(:, :), eta(:)
    integer, intent(in) :: electrode(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(i64) :: n
    n = length_if(all(size(positions, 2) == [size(electrode), size(eta)]), atoms_in(positions))
    call finish(c_set_atoms(self%c, n, positions, int(electrode, i32), eta, 1_c_int), stat, &
                errmsg, n, 'positions must have the shape (3, atoms), electrode and eta (atoms)')
end subroutine

subroutine set_array(self, name, values, stat, errmsg)
    class(wavelane_electrodes), intent(inout) :: self
    character(*), intent(in) :: name
    real(dp), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_set_array(self%c, to_c(name), size(values, 1, i64), values), stat, errmsg)
end subroutine

subroutine set_electrolyte(self, positions, charges, stat, errmsg)
    class(wavelane_electrodes), intent(inout) :: self
    real(dp), intent(in) :: positions(:, :), charges(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(i64) :: n
    n = length_if(size(positions, 2) == size(charges), atoms_in(positions))
    call finish(c_set_electrolyte(self%c, n, positions, charges), stat, errmsg, n, &
                'positions and charges must have the shapes (3, ions) and (ions)')
end subroutine

subroutine setup_cell(self, box, potentials, stat, errmsg)
    class(wavelane_electrodes), intent(inout) :: self
    real(dp), intent(in) :: box(:), potentials(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(i64) :: n
    n = length_if(size(box) == 3, size(potentials, 1, i64))
    call finish(c_cell_setup(self%c, reshape(box, [3], [0.0_dp]), n, potentials), stat, errmsg, n, &
                'the box must have 3 edges')
end subroutine

!> Takes the positions of the electrolyte, and gives the charges of the electrode atoms.
subroutine solve_charges(self, positions, charges, stat, errmsg)
    class(wavelane_electrodes), intent(inout) :: self
    real(dp), intent(in) :: positions(:, :)
    real(dp), intent(inout) :: charges(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(i64) :: n
    n = atoms_in(positions)
    call finish(c_cell_solve(self%c, n, positions, size(charges, 1, i64), charges), stat, errmsg, &
                n, 'positions must have the shape (3, ions)')
end subroutine

subroutine update_positions(self, positions, stat, errmsg)
    class(wavelane_electrodes), intent(inout) :: self
    real(dp), intent(in) :: positions(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_update_positions(self%c, atoms_in(positions), positions), stat, errmsg, &
                atoms_in(positions), 'positions must have the shape (3, atoms)')
end subroutine

subroutine update_potentials(self, potentials, stat, errmsg)
    class(wavelane_electrodes), intent(inout) :: self
    real(dp), intent(in) :: potentials(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_update_potentials(self%c, size(potentials, 1, i64), potentials), stat, errmsg)
end subroutine

subroutine forget_charges(self, stat, errmsg)
    class(wavelane_electrodes), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_forget_charges(self%c), stat, errmsg)
end subroutine

subroutine capacitance(self, electrode, value, stat, errmsg)
    class(wavelane_electrodes), intent(inout) :: self
    integer, intent(in) :: electrode
    real(dp), intent(out) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_capacitance(self%c, int(electrode, c_int), value), stat, errmsg)
end subroutine

pure integer(i64) function atoms_in(positions)
    real(dp), intent(in) :: positions(:, :)
    atoms_in = length_if(size(positions, 1) == 3, size(positions, 2, i64))
end function
