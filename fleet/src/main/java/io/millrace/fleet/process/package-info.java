/** A process's timers, resources and problems. */
@NullMarked
package io.millrace.fleet.process;

import org.jspecify.annotations.NullMarked;
