/* What a descendant recorded as another program, before it replaced itself with this one. */
#ifndef PRELOAD_OUTPUT_PREDECESSOR_H
#define PRELOAD_OUTPUT_PREDECESSOR_H

/* Reports on it, if there is any. Call at start-up, once the recording is described. */
void predecessor_report(void);

#endif
