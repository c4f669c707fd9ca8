/** A process's timers and resources. */
@NullMarked
package io.millrace.fleet.process;

import org.jspecify.annotations.NullMarked;
