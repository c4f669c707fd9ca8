/** Compiles and runs Morphlines configs. Start at {@link io.millrace.morphline.Morphline}. */
@NullMarked
package io.millrace.morphline;

import org.jspecify.annotations.NullMarked;
