/* libc starts the threads of SIGEV_THREAD by itself, so we meet them in the program's function. */
#include "preload/session/session.h"
#include "preload/support/libc.h"

typedef void notify_function(union sigval value);

/* Each has a wrapper of its own, so that the value passes unchanged and nothing needs freeing. */
#define NOTIFY_SLOTS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)

#define DECLARE_NOTIFIER(slot) static notify_function notify_##slot;
NOTIFY_SLOTS(DECLARE_NOTIFIER)

#define LIST_NOTIFIER(slot) notify_##slot,
static notify_function *const notifiers[] = {NOTIFY_SLOTS(LIST_NOTIFIER)};
static notify_function *_Atomic programs[sizeof notifiers / sizeof *notifiers];

#define DEFINE_NOTIFIER(slot)                                                                      \
    static void notify_##slot(union sigval value)                                                  \
    {                                                                                              \
        session_adopt_thread(0);                                                                   \
        programs[slot](value);                                                                     \
    }
NOTIFY_SLOTS(DEFINE_NOTIFIER)

/* Returns the event to hand to libc. */
static struct sigevent *redirect(const struct sigevent *event, struct sigevent *copy)
{
    if (!event) {
        return NULL;
    }
    *copy = *event;
    if (event->sigev_notify != SIGEV_THREAD || !event->sigev_notify_function) {
        return copy;
    }
    for (size_t slot = 0; slot < sizeof notifiers / sizeof *notifiers; slot++) {
        notify_function *found = NULL;
        if (atomic_compare_exchange_strong(&programs[slot], &found, event->sigev_notify_function) ||
            found == event->sigev_notify_function) {
            copy->sigev_notify_function = notifiers[slot];
            break;
        }
    }
    return copy;
}

EXPORTED int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
    struct sigevent copy;

    return libc()->timer_create(clock, redirect(event, &copy), timer);
}

EXPORTED int mq_notify(mqd_t queue, const struct sigevent *event)
{
    struct sigevent copy;

    return libc()->mq_notify(queue, redirect(event, &copy));
}
