/** Compiles a spec of any dialect to a pipeline. */
@NullMarked
package io.millrace.dialect;

import org.jspecify.annotations.NullMarked;
