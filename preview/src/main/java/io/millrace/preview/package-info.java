/** Shows what a spec makes of its input, and proposes a spec for some files. */
@NullMarked
package io.millrace.preview;

import org.jspecify.annotations.NullMarked;
