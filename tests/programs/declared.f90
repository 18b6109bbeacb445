! `declare` on a module's variables, and in a subroutine.
module declared_fields
  implicit none
  real(8) :: fixed(1000), start(500) = 1, resident(100), factor
  real(8), allocatable :: grown(:)
  !$acc declare create(fixed, factor, grown) copyin(start) device_resident(resident)
contains
  subroutine fill(array, n)
    integer :: n, i
    real(8) :: array(n)
    !$acc parallel loop
    do i = 1, n
      array(i) = i
    end do
  end subroutine

  subroutine with_local()
    real(8) :: scratch(200)
    !$acc declare create(scratch)
    call fill(scratch, 200)
  end subroutine

  subroutine work()
    integer :: turn
    do turn = 1, 12
      call fill(fixed, 1000)
      call fill(start, 500)
      call fill(resident, 100)
    end do
    factor = 2
    !$acc update device(factor)
    allocate(grown(300))
    !$acc data copy(grown) ! @grown
    call fill(grown, 300)
    !$acc end data
    call with_local()
  end subroutine
end module

program declared
  use declared_fields
  call work()
end program
