package io.millrace.morphline.host;

import java.util.Collection;
import java.util.function.Function;
import org.kitesdk.morphline.api.Command;

/**
 * A command that a config can import.
 *
 * @param className the builder's class, by which it is imported
 * @param forgetsRecords whether it is known never to look at a record again after passing it on
 */
public record Definition(
    String className,
    Collection<String> names,
    boolean forgetsRecords,
    Function<Site, Command> factory) {}
