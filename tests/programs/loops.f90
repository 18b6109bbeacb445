! A reduction in a directive's loop, to whose last branch GCC gives the line of the body's end.
program loops
  implicit none
  real(8), allocatable :: x(:)
  real(8) :: total, height, start, now
  integer :: i, n

  n = 400000 + command_argument_count()
  allocate(x(n))
  call random_number(x)
  total = 0
  call cpu_time(start)
  now = start
  do while (now < start + 0.15d0)
#ifdef MENDED
    !$omp parallel do simd private(height) reduction(+:total)
#else
    !$omp parallel do private(height) reduction(+:total) ! @directive
#endif
    do i = 1, n
      height = ((x(i) * 0.1d0 + 0.2d0) * x(i) + 0.3d0) * x(i) + 0.4d0
      total = total + 1 / height
    end do
    call cpu_time(now)
  end do
  print *, total > 0
end program
