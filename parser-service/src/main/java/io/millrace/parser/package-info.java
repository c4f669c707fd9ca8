/** The parser service: events in, column blocks out. It keeps no state. */
@NullMarked
package io.millrace.parser;

import org.jspecify.annotations.NullMarked;
