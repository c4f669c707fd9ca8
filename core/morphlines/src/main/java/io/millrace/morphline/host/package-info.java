/** Internal: reads a config, finds its commands, and watches records pass between them. */
@NullMarked
package io.millrace.morphline.host;

import org.jspecify.annotations.NullMarked;
