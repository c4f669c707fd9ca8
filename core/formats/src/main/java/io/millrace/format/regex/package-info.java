/** Lines that match a pattern. */
@NullMarked
package io.millrace.format.regex;

import org.jspecify.annotations.NullMarked;
