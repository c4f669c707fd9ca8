package io.millrace.morphline.host;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigValue;
import io.millrace.morphline.MorphlineException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Words Kite's exceptions for people: with file, line and nearest match, and no config dump. */
public final class Refusals {
  private static final Pattern UNKNOWN =
      Pattern.compile("Unrecognized command argument: (.*?), recognized arguments: \\[(.*?)]");
  private static final Pattern MISSING =
      Pattern.compile("No configuration setting found for key '(.*)'");

  private Refusals() {}

  static MorphlineException of(String command, Config config, Throwable failure) {
    if (failure instanceof MorphlineException located) {
      return located;
    }
    String message = String.valueOf(failure.getMessage());
    String here = location(config.origin()) + ": " + command + ": ";
    Matcher unknown = UNKNOWN.matcher(message);
    if (unknown.lookingAt()) {
      String name = unknown.group(1);
      return new MorphlineException(
          location(originOf(name, config.root()))
              + ": "
              + command
              + ": unknown parameter `"
              + name
              + "`"
              + hint(name, Splitter.on(", ").omitEmptyStrings().splitToList(unknown.group(2))));
    }
    if (message.startsWith("Illegal number of entries")) {
      ConfigValue entry =
          inside(config.root())
              .flatMap(Refusals::chainEntries)
              .filter(each -> each instanceof ConfigObject names && names.size() != 1)
              .findFirst()
              .orElse(config.root());
      return new MorphlineException(
          location(entry.origin())
              + ": illegal number of entries: each pair of braces holds one command");
    }
    Matcher missing = MISSING.matcher(message);
    if (failure instanceof ConfigException.Missing && missing.find()) {
      String name = missing.group(1);
      return new MorphlineException(
          here
              + "parameter `"
              + name
              + "` is required"
              + nearest(name, config.root().keySet())
                  .filter(written -> distance(written, name) <= 2)
                  .map(written -> "; is `" + written + "` meant for it?")
                  .orElse(""));
    }
    // Not chained: Kite's messages quote the config, with the values of its variables.
    return new MorphlineException(here + MorphlineException.describe(failure));
  }

  public static String hint(String written, Collection<String> known) {
    return nearest(written, known).map(name -> "; the nearest is `" + name + "`").orElse("");
  }

  static String location(ConfigOrigin origin) {
    return origin.description().replaceFirst(": (\\d+)(-\\d+)?$", ":$1");
  }

  private static Optional<String> nearest(String written, Collection<String> known) {
    return known.stream().sorted().min(Comparator.comparingInt(name -> distance(written, name)));
  }

  private static int distance(String one, String other) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(Ascii.toLowerCase(one), Ascii.toLowerCase(other));
  }

  /** The parameter may belong to an object inside the command, such as a locator. */
  private static ConfigOrigin originOf(String key, ConfigObject command) {
    return inside(command)
        .flatMap(object -> Stream.ofNullable(object.get(key)))
        .findFirst()
        .orElse(command)
        .origin();
  }

  private static Stream<ConfigValue> chainEntries(ConfigObject object) {
    return ClassNamedCommands.CHAINS.stream()
        .flatMap(
            key -> object.get(key) instanceof ConfigList list ? list.stream() : Stream.empty());
  }

  /** Every object in a value, the outer ones first. */
  private static Stream<ConfigObject> inside(ConfigValue value) {
    if (value instanceof ConfigObject object) {
      return Stream.concat(Stream.of(object), object.values().stream().flatMap(Refusals::inside));
    }
    return value instanceof ConfigList list
        ? list.stream().flatMap(Refusals::inside)
        : Stream.empty();
  }
}
