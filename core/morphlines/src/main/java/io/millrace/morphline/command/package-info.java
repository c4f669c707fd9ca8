/** Internal: the table of built-in commands, and those that replace Kite's. */
@NullMarked
package io.millrace.morphline.command;

import org.jspecify.annotations.NullMarked;
