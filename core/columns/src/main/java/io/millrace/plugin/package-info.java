/** How sources, sinks, formats and aggregators are found, built in or in a plugin. */
@NullMarked
package io.millrace.plugin;

import org.jspecify.annotations.NullMarked;
