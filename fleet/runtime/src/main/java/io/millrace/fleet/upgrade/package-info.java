/** Brings what earlier releases stored up to date, once. No other code reads those forms. */
@NullMarked
package io.millrace.fleet.upgrade;

import org.jspecify.annotations.NullMarked;
