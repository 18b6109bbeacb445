! Maps arrays in Fortran's ways, and prints the entries as it sees them itself.
module fields
  use iso_c_binding
  use openacc
  implicit none
  real(8), allocatable, target :: pressure(:)
  real(8), target :: fixed(100)

  interface
    function device_address(host) bind(c, name="acc_deviceptr")
      import
      type(c_ptr), value :: host
      integer(c_intptr_t) :: device_address
    end function
  end interface

contains

  subroutine show(array)
    real(8), target, contiguous :: array(:)

    if (.not. acc_is_present(array)) error stop
    print '("host=", i0, "|device=", i0, "|bytes=", i0)', &
      loc(array), device_address(c_loc(array)), 8 * size(array)
  end subroutine

  subroutine relax(array, length)
    integer :: length, i
    real(8) :: array(length)

    !$acc parallel loop present(array) ! @relax
    do i = 1, length
      array(i) = array(i) + 1
    end do
  end subroutine

  subroutine enter_if_given(array)
    real(8), optional :: array(10)

    !$acc enter data copyin(array) ! @absent
  end subroutine
end module

program mappings
  use fields
  implicit none

  allocate(pressure(500))
  pressure = 0
  !$acc enter data copyin(pressure) ! @enter
  call show(pressure)
  call relax(pressure, 500)
  !$acc update self(pressure(1:10)) ! @update
  !$acc exit data copyout(pressure) ! @exit
  if (pressure(500) /= 1) error stop

  call acc_copyin(fixed) ! @copyin
  call show(fixed)
  call acc_delete(fixed) ! @delete
  call enter_if_given()
end program
