/** Rows as text. */
@NullMarked
package io.millrace.query.output;

import org.jspecify.annotations.NullMarked;
