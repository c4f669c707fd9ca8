/** Writes rows to other systems, at least once and in order. */
@NullMarked
package io.millrace.sink;

import org.jspecify.annotations.NullMarked;
