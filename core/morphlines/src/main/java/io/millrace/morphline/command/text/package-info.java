/** Internal: the text readers and grok. */
@NullMarked
package io.millrace.morphline.command.text;

import org.jspecify.annotations.NullMarked;
