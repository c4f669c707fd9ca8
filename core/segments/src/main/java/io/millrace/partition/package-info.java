/** Divides the rows of an interval among its segments. */
@NullMarked
package io.millrace.partition;

import org.jspecify.annotations.NullMarked;
