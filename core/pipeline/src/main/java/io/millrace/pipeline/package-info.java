/** The immutable model that a spec compiles to. Nothing here knows which dialect it came from. */
@NullMarked
package io.millrace.pipeline;

import org.jspecify.annotations.NullMarked;
