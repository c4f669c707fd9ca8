/** JSON objects. */
@NullMarked
package io.millrace.format.json;

import org.jspecify.annotations.NullMarked;
