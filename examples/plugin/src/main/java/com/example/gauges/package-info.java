/** A plugin that reads the data loggers of river gauges. */
@NullMarked
package com.example.gauges;

import org.jspecify.annotations.NullMarked;
