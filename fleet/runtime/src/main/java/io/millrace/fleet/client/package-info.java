/** What any process reads from the fleet's tables, and writes to them. */
@NullMarked
package io.millrace.fleet.client;

import org.jspecify.annotations.NullMarked;
