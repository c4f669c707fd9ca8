/** What the input formats share. Each format has a package below this one. */
@NullMarked
package io.millrace.format;

import org.jspecify.annotations.NullMarked;
