/** Rows whose values are known by their places, as in Addax. */
@NullMarked
package io.millrace.format.positional;

import org.jspecify.annotations.NullMarked;
