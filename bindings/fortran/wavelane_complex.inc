! The procedures of wavelane_solver for a complex system: part of wavelane.f90.

subroutine setup_complex_i32(self, row_offsets, columns, values, base, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer(i32), intent(in), target :: row_offsets(:), columns(:)
    complex(dp), intent(in), target :: values(:)
    integer, intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(3)
    call locate(row_offsets, arrays(1))
    call locate(columns, arrays(2))
    call locate(values, arrays(3))
    call give_matrix(self, c_setup_complex_i32, arrays, .false., base, stat, errmsg)
end subroutine

subroutine setup_complex_i64(self, row_offsets, columns, values, base, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer(i64), intent(in), target :: row_offsets(:), columns(:)
    complex(dp), intent(in), target :: values(:)
    integer, intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(3)
    call locate(row_offsets, arrays(1))
    call locate(columns, arrays(2))
    call locate(values, arrays(3))
    call give_matrix(self, c_setup_complex_i64, arrays, .false., base, stat, errmsg)
end subroutine

subroutine update_complex_values(self, values, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    complex(dp), intent(in), target :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: array
    call locate(values, array)
    call finish(c_update_complex_values(self%c, array%length, array%at), stat, errmsg)
end subroutine

!> x holds the starting guess.
subroutine solve_complex(self, b, x, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    complex(dp), intent(in), target :: b(:)
    complex(dp), intent(inout), target :: x(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(2)
    integer(i64) :: n
    integer(c_int) :: status
    call locate(b, arrays(1))
    call locate(x, arrays(2))
    n = length_if(arrays(1)%length == arrays(2)%length, arrays(1)%length)
    status = c_solve_complex(self%c, n, arrays(1)%at, arrays(2)%at)
    if (arrays(2)%is_copy) x = arrays(2)%copy_complex
    call finish(status, stat, errmsg, n, 'b and x differ in size')
end subroutine

subroutine locate_complex(array, place)
    complex(dp), intent(in), target :: array(:)
    type(located), intent(out), target :: place
    place%length = size(array, 1, i64)
    place%is_copy = place%length > 1 .and. .not. is_contiguous(array)
    if (place%is_copy) then
        allocate (place%copy_complex(place%length), source=array)
        place%at = c_loc(place%copy_complex)
    else if (place%length > 0) then
        place%at = c_loc(array(1))
    end if
end subroutine
