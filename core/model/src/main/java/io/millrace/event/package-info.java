/** One decoded event: its fields, and what fills them. */
@NullMarked
package io.millrace.event;

import org.jspecify.annotations.NullMarked;
