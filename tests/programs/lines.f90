! Lines with known CPU times, one of them in a subroutine that is inlined twice.
#define BURN(seconds) call cpu_time(start); do; do turn = 1, 500000; end do; call cpu_time(now); if (now > start + seconds) exit; end do
program lines
  implicit none
  real :: start, now
  integer, volatile :: turn

  call inner()
  BURN(0.09) ! @main
  call inner()
contains
  subroutine inner()
    BURN(0.06) ! @inner
  end subroutine
end program
