/** Input on its way to a decoder: splits, and the chunks that they are cut into. */
@NullMarked
package io.millrace.chunk;

import org.jspecify.annotations.NullMarked;
