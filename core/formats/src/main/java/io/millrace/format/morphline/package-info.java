/** A morphline, as a format or as a step after one. */
@NullMarked
package io.millrace.format.morphline;

import org.jspecify.annotations.NullMarked;
