! The procedures of wavelane_solver: part of wavelane.f90.
! No array is declared contiguous: gfortran would then pass a temporary for any pointer or
! assumed-shape actual, which the solver must not borrow, and which cannot be made of a GPU's memory.

!> A vector to a column.
subroutine set_near_nullspace(self, vectors, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    real(dp), intent(in) :: vectors(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_set_near_nullspace(self%c, size(vectors, 2, i64), size(vectors, 1, i64), &
                                     vectors), stat, errmsg)
end subroutine

!> Likewise.
subroutine set_nullspace(self, vectors, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    real(dp), intent(in) :: vectors(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_set_nullspace(self%c, size(vectors, 2, i64), size(vectors, 1, i64), vectors), &
                stat, errmsg)
end subroutine

!> A number for the physical field of each unknown.
subroutine set_fields(self, fields, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer(i32), intent(in) :: fields(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_set_fields(self%c, size(fields, kind=i64), fields), stat, errmsg)
end subroutine

!> coordinates(axes, nodes)
subroutine set_coordinates(self, coordinates, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    real(dp), intent(in) :: coordinates(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_set_coordinates(self%c, size(coordinates, 2, i64), size(coordinates, 1, c_int), &
                                  coordinates), stat, errmsg)
end subroutine

subroutine setup_i32(self, row_offsets, columns, values, base, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer(i32), intent(in), target :: row_offsets(:)
    integer(i32), intent(in), target :: columns(:)
    real(dp), intent(in), target :: values(:)
    integer, intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(3)
    call locate(row_offsets, arrays(1))
    call locate(columns, arrays(2))
    call locate(values, arrays(3))
    call give_matrix(self, c_setup_i32, arrays, would_borrow_copy(self, arrays), base, &
                     stat, errmsg)
end subroutine

subroutine setup_i64(self, row_offsets, columns, values, base, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer(i64), intent(in), target :: row_offsets(:)
    integer(i64), intent(in), target :: columns(:)
    real(dp), intent(in), target :: values(:)
    integer, intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(3)
    call locate(row_offsets, arrays(1))
    call locate(columns, arrays(2))
    call locate(values, arrays(3))
    call give_matrix(self, c_setup_i64, arrays, would_borrow_copy(self, arrays), base, &
                     stat, errmsg)
end subroutine

subroutine setup_i64_i32(self, row_offsets, columns, values, base, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer(i64), intent(in), target :: row_offsets(:)
    integer(i32), intent(in), target :: columns(:)
    real(dp), intent(in), target :: values(:)
    integer, intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(3)
    call locate(row_offsets, arrays(1))
    call locate(columns, arrays(2))
    call locate(values, arrays(3))
    call give_matrix(self, c_setup_i64_i32, arrays, would_borrow_copy(self, arrays), base, &
                     stat, errmsg)
end subroutine

subroutine setup_function(self, rows, multiply, multiply_transposed, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer, intent(in) :: rows
    procedure(wavelane_product) :: multiply
    procedure(wavelane_product), optional :: multiply_transposed
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_funptr) :: transposed
    if (.not. associated(self%matrix)) allocate (self%matrix)
    self%matrix%multiply => multiply
    transposed = c_null_funptr
    if (present(multiply_transposed)) then
        self%matrix%transposed => multiply_transposed
        transposed = c_funloc(call_transposed)
    end if
    call finish(c_setup_function(self%c, int(rows, i64), c_funloc(call_multiply), transposed, &
                                 c_loc(self%matrix)), stat, errmsg)
end subroutine

integer(c_int) function call_multiply(context, rows, x, y) bind(c, name='')
    type(c_ptr), value :: context
    integer(i64), value :: rows
    real(dp), intent(in) :: x(rows)
    real(dp), intent(out) :: y(rows)
    type(products), pointer :: matrix
    call c_f_pointer(context, matrix)
    call matrix%multiply(x, y)
    call_multiply = 0
end function

integer(c_int) function call_transposed(context, rows, x, y) bind(c, name='')
    type(c_ptr), value :: context
    integer(i64), value :: rows
    real(dp), intent(in) :: x(rows)
    real(dp), intent(out) :: y(rows)
    type(products), pointer :: matrix
    call c_f_pointer(context, matrix)
    call matrix%transposed(x, y)
    call_transposed = 0
end function

subroutine separate_i32(self, row_offsets, columns, values, base, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer(i32), intent(in), target :: row_offsets(:)
    integer(i32), intent(in), target :: columns(:)
    real(dp), intent(in), target :: values(:)
    integer, intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(3)
    call locate(row_offsets, arrays(1))
    call locate(columns, arrays(2))
    call locate(values, arrays(3))
    call give_matrix(self, c_separate_i32, arrays, .false., base, stat, errmsg)
end subroutine

subroutine separate_i64(self, row_offsets, columns, values, base, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer(i64), intent(in), target :: row_offsets(:)
    integer(i64), intent(in), target :: columns(:)
    real(dp), intent(in), target :: values(:)
    integer, intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(3)
    call locate(row_offsets, arrays(1))
    call locate(columns, arrays(2))
    call locate(values, arrays(3))
    call give_matrix(self, c_separate_i64, arrays, .false., base, stat, errmsg)
end subroutine

subroutine separate_i64_i32(self, row_offsets, columns, values, base, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    integer(i64), intent(in), target :: row_offsets(:)
    integer(i32), intent(in), target :: columns(:)
    real(dp), intent(in), target :: values(:)
    integer, intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(3)
    call locate(row_offsets, arrays(1))
    call locate(columns, arrays(2))
    call locate(values, arrays(3))
    call give_matrix(self, c_separate_i64_i32, arrays, .false., base, stat, errmsg)
end subroutine

subroutine update_preconditioner_values(self, values, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    real(dp), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_update_separate(self%c, size(values, 1, i64), values), stat, errmsg)
end subroutine

!> `dangles` says that the solver would keep the address of a temporary copy.
subroutine give_matrix(self, c_setup, arrays, dangles, base, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    procedure(matrix_taker) :: c_setup
    type(located), intent(in), target :: arrays(3)
    logical, intent(in) :: dangles
    integer, intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(i64) :: n
    integer(c_int) :: first, status
    first = 1
    if (present(base)) first = int(base, c_int)
    n = length_if(arrays(2)%length == arrays(3)%length .and. .not. dangles, arrays(3)%length)
    status = c_setup(self%c, arrays(1)%length - 1, n, arrays(1)%at, arrays(2)%at, arrays(3)%at, &
                     first)
    if (dangles) then
        call finish(status, stat, errmsg, n, cannot_borrow)
    else
        call finish(status, stat, errmsg, n, 'columns and values differ in size')
    end if
end subroutine

subroutine update_real_values(self, values, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    real(dp), intent(in), target :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: arrays(1)
    integer(i64) :: n
    call locate(values, arrays(1))
    n = length_if(.not. would_borrow_copy(self, arrays), arrays(1)%length)
    call finish(c_update_values(self%c, n, arrays(1)%at), stat, errmsg, n, cannot_borrow)
end subroutine

logical function would_borrow_copy(self, arrays)
    class(wavelane_solver), intent(in) :: self
    type(located), intent(in) :: arrays(:)
    character(:), allocatable :: text
    integer :: stat
    would_borrow_copy = .false.
    if (.not. any(arrays%is_copy)) return
    call get_text(self, 'arrays', text, stat)
    if (stat == wavelane_ok) would_borrow_copy = text == 'borrow'
end function

!> x holds the starting guess.
subroutine solve_system(self, b, x, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    real(dp), intent(in), target :: b(:)
    real(dp), intent(inout), target :: x(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call map_vector(self, c_solve, b, x, 'b and x differ in size', stat, errmsg)
end subroutine

subroutine precondition(self, r, z, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    real(dp), intent(in), target :: r(:)
    real(dp), intent(inout), target :: z(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call map_vector(self, c_precondition, r, z, 'r and z differ in size', stat, errmsg)
end subroutine

subroutine map_vector(self, c_map, input, output, misfit, stat, errmsg)
    class(wavelane_solver), intent(inout) :: self
    procedure(vector_map) :: c_map
    real(dp), intent(in), target :: input(:)
    real(dp), intent(inout), target :: output(:)
    character(*), intent(in) :: misfit
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(located), target :: from, to
    integer(i64) :: n
    call locate(input, from)
    call locate(output, to)
    n = length_if(from%length == to%length, from%length)
    call finish(c_map(self%c, n, from%at, to%at), stat, errmsg, n, misfit)
    if (to%is_copy) output = to%copy_dp
end subroutine

subroutine locate_i32(array, place)
    integer(i32), intent(in), target :: array(:)
    type(located), intent(out), target :: place
    place%length = size(array, 1, i64)
    place%is_copy = place%length > 1 .and. .not. is_contiguous(array)
    if (place%is_copy) then
        allocate (place%copy_i32(place%length), source=array)
        place%at = c_loc(place%copy_i32)
    else if (place%length > 0) then
        place%at = c_loc(array(1))
    end if
end subroutine

subroutine locate_i64(array, place)
    integer(i64), intent(in), target :: array(:)
    type(located), intent(out), target :: place
    place%length = size(array, 1, i64)
    place%is_copy = place%length > 1 .and. .not. is_contiguous(array)
    if (place%is_copy) then
        allocate (place%copy_i64(place%length), source=array)
        place%at = c_loc(place%copy_i64)
    else if (place%length > 0) then
        place%at = c_loc(array(1))
    end if
end subroutine

subroutine locate_dp(array, place)
    real(dp), intent(in), target :: array(:)
    type(located), intent(out), target :: place
    place%length = size(array, 1, i64)
    place%is_copy = place%length > 1 .and. .not. is_contiguous(array)
    if (place%is_copy) then
        allocate (place%copy_dp(place%length), source=array)
        place%at = c_loc(place%copy_dp)
    else if (place%length > 0) then
        place%at = c_loc(array(1))
    end if
end subroutine
