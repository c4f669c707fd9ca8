package io.millrace.morphline.host;

import java.util.Collection;
import java.util.function.Function;
import org.kitesdk.morphline.api.Command;

/**
 * A command that a config can import.
 *
 * @param className the builder's class, by which it is imported
 */
public record Definition(
    String className, Collection<String> names, Function<Site, Command> factory) {}
