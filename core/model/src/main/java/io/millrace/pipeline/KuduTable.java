package io.millrace.pipeline;

import java.time.Duration;
import java.util.List;

/** A table of Kudu. The time-out is that of each request. */
public record KuduTable(List<String> masters, String name, Duration timeout) {}
