/** Internal: the JSON and Avro commands. */
@NullMarked
package io.millrace.morphline.command.tree;

import org.jspecify.annotations.NullMarked;
