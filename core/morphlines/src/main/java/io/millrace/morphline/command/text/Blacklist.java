package io.millrace.morphline.command.text;

import com.typesafe.config.Config;
import io.millrace.regex.WatchedText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Configs;
import org.kitesdk.morphline.shaded.org.apache.hadoop.fs.GlobPattern;

/** The texts that a command's blacklist has, and its whitelist has not. Not thread-safe. */
final class Blacklist {
  /** Field names repeat, so their verdicts are worth keeping. */
  static final int NAMES_CACHED = 10_000;

  private final Entries black;
  private final Entries white;
  private final int capacity;
  private final Map<String, Boolean> verdicts = new HashMap<>();

  /** With the prefix {@code name}, the keys are {@code nameBlacklist} and so on. */
  Blacklist(Configs parameters, Config config, String prefix, int usualCapacity) {
    black = new Entries(parameters.getStringList(config, key(prefix, "Blacklist"), List.of("*")));
    white = new Entries(parameters.getStringList(config, key(prefix, "Whitelist"), List.of()));
    capacity = parameters.getInt(config, key(prefix, "CacheCapacity"), usualCapacity);
  }

  boolean has(String text) {
    if (capacity <= 0) {
      return decide(text);
    }
    if (verdicts.size() > capacity) {
      verdicts.clear();
    }
    return verdicts.computeIfAbsent(text, this::decide);
  }

  /** The names to act on, which the record need not have. The record may change meanwhile. */
  List<String> fieldsOf(Record record) {
    Collection<String> candidates =
        black.patterns.isEmpty() ? black.literals : record.getFields().keySet();
    List<String> names = new ArrayList<>();
    for (String name : candidates) {
      if (has(name)) {
        names.add(name);
      }
    }
    return names;
  }

  private boolean decide(String text) {
    return black.has(text) && !white.has(text);
  }

  private static String key(String prefix, String word) {
    return StringUtils.uncapitalize(prefix + word);
  }

  private static final class Entries {
    private final Set<String> literals = new HashSet<>();
    private final List<Predicate<String>> patterns = new ArrayList<>();

    Entries(List<String> written) {
      for (String entry : written) {
        String kind = entry.substring(0, entry.indexOf(':') + 1);
        String body = entry.substring(kind.length());
        // As in Kite, these also take a text with line breaks, which their regular expression would
        // not.
        if (List.of("*", "glob:*", "regex:.*").contains(entry)) {
          patterns.add(text -> true);
          continue;
        }
        switch (kind) {
          case "literal:" -> literals.add(body);
          case "regex:" -> patterns.add(timed(Pattern.compile(body)));
          case "glob:" -> patterns.add(timed(GlobPattern.compile(body)));
          default ->
              throw new IllegalArgumentException(
                  "`" + entry + "` must be *, or start with literal:, regex: or glob:");
        }
      }
    }

    boolean has(String text) {
      if (literals.contains(text)) {
        return true;
      }
      for (Predicate<String> pattern : patterns) {
        if (pattern.test(text)) {
          return true;
        }
      }
      return false;
    }

    private static Predicate<String> timed(Pattern pattern) {
      Matcher matcher = pattern.matcher("");
      WatchedText watched = RegexLimit.watch();
      return text -> matcher.reset(watched.of(text)).matches();
    }
  }
}
