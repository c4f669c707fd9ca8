/** Whether a process can start, and go on. */
@NullMarked
package io.millrace.fleet.health;

import org.jspecify.annotations.NullMarked;
