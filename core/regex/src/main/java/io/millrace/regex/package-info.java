/** A time limit for regular expressions. It needs no library, so that any module can use it. */
@NullMarked
package io.millrace.regex;

import org.jspecify.annotations.NullMarked;
