/** The settings of a process, and the files that they name. */
@NullMarked
package io.millrace.fleet.settings;

import org.jspecify.annotations.NullMarked;
