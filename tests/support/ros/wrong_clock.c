// Preloaded, it sets a process's wall clock AHEAD seconds forward. A time namespace cannot move that clock.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/time.h>
#include <time.h>

#define REAL(name) static typeof(name) *real; if (!real) real = dlsym(RTLD_NEXT, #name)

// Deadlines go back to the kernel's clock. Those on the steady clock are small numbers, and stay.
#define DEADLINE(t) &(struct timespec){t->tv_sec - (t->tv_sec > 1000000000 ? AHEAD : 0), t->tv_nsec}

int clock_gettime(clockid_t clock, struct timespec *t) {
  REAL(clock_gettime);
  int status = real(clock, t);
  if (clock == CLOCK_REALTIME) t->tv_sec += AHEAD;
  return status;
}

int gettimeofday(struct timeval *t, void *zone) {
  REAL(gettimeofday);
  int status = real(t, zone);
  t->tv_sec += AHEAD;
  return status;
}

int sem_timedwait(sem_t *semaphore, const struct timespec *t) {
  REAL(sem_timedwait);
  return real(semaphore, DEADLINE(t));
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *t) {
  REAL(pthread_mutex_timedlock);
  return real(mutex, DEADLINE(t));
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *t) {
  REAL(pthread_cond_timedwait);
  return real(condition, mutex, DEADLINE(t));
}
