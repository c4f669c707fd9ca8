/** Input formats: bytes into fields, with no object made for each event. */
@NullMarked
package io.millrace.format;

import org.jspecify.annotations.NullMarked;
