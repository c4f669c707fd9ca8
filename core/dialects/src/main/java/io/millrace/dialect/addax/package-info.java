/** Addax and DataX jobs. */
@NullMarked
package io.millrace.dialect.addax;

import org.jspecify.annotations.NullMarked;
