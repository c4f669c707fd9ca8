/** Internal: convertTimestamp. */
@NullMarked
package io.millrace.morphline.command.time;

import org.jspecify.annotations.NullMarked;
