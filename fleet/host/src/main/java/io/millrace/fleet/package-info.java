/** Where a process's parts are put together, for the classes that wire its services. */
@NullMarked
package io.millrace.fleet;

import org.jspecify.annotations.NullMarked;
