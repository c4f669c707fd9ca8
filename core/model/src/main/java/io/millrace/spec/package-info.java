/** Reading any part of a spec, with refusals that name its path. */
@NullMarked
package io.millrace.spec;

import org.jspecify.annotations.NullMarked;
