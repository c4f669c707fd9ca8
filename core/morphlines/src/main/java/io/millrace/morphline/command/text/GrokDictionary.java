package io.millrace.morphline.command.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueFactory;
import io.millrace.morphline.Access;
import io.millrace.morphline.host.Compilation;
import io.millrace.morphline.host.Refusals;
import io.millrace.morphline.host.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.kitesdk.morphline.base.Configs;

/** Named patterns, and the expansion of {@code %{NAME:field}}. */
public final class GrokDictionary {
  private static final String RESOURCES = "dictionaryResources";
  private static final String FILES = "dictionaryFiles";
  private static final String TEXT = "dictionaryString";
  private static final int MAX_CHARACTERS = 100_000;
  private static final Pattern REFERENCE = Pattern.compile("%\\{([^:}]*)(?::([^:}]*)[^}]*)?}");

  private final Map<String, String> written = new LinkedHashMap<>();
  private final Map<String, String> expanded = new HashMap<>();
  private final Set<String> expanding = new HashSet<>();

  private GrokDictionary(String text) {
    text.lines()
        .map(String::trim)
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .forEach(
            line -> {
              int space = line.indexOf(' ');
              if (space < 0) {
                throw new IllegalArgumentException(
                    "a dictionary line needs a space between name and value: " + line);
              }
              written.put(line.substring(0, space), line.substring(space + 1).trim());
            });
    written.keySet().forEach(this::lookUp);
  }

  /** The dictionary of a command that went through {@link #inline}. */
  static GrokDictionary of(Configs parameters, Config config) {
    parameters.getStringList(config, RESOURCES, List.of());
    parameters.getStringList(config, FILES, List.of());
    return new GrokDictionary(parameters.getString(config, TEXT, ""));
  }

  /** Moves a command's dictionary resources and files into its config, if the policy allows. */
  public static Site inline(Site site) {
    Config config = site.config();
    if (!config.hasPath(RESOURCES) && !config.hasPath(FILES) && !config.hasPath(TEXT)) {
      return site;
    }
    Compilation compilation = site.compilation();
    String text = compilation.once(config, String.class, () -> read(compilation, config));
    // Kite expands the dictionaries of split and findReplace, and has no limit on their size.
    GrokDictionary unused = new GrokDictionary(text);
    return site.with(
        config
            .withoutPath(RESOURCES)
            .withoutPath(FILES)
            .withValue(TEXT, ConfigValueFactory.fromAnyRef(text)));
  }

  private static String read(Compilation compilation, Config config) {
    Configs parameters = new Configs();
    List<String> texts = new ArrayList<>();
    try {
      for (String name : parameters.getStringList(config, RESOURCES, List.of())) {
        compilation.require(Access.Kind.RESOURCE, name);
        URL resource = compilation.plugins().getResource(name);
        if (resource == null) {
          throw new IllegalArgumentException("cannot find dictionary resource " + name);
        }
        texts.add(Resources.toString(resource, UTF_8));
      }
      for (String name : parameters.getStringList(config, FILES, List.of())) {
        Path top = compilation.requireFile(Access.Kind.READ_FILE, name);
        try (Stream<Path> tree = Files.walk(top, FileVisitOption.FOLLOW_LINKS)) {
          for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
            texts.add(new String(Files.readAllBytes(file), UTF_8));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read a grok dictionary", e);
    }
    texts.add(parameters.getString(config, TEXT, ""));
    return texts.stream()
        .map(text -> StringUtils.stripStart(text, "\uFEFF"))
        .collect(Collectors.joining("\n"));
  }

  String expand(String expression) {
    StringBuilder regex = new StringBuilder();
    Matcher reference = REFERENCE.matcher(expression);
    while (reference.find()) {
      String pattern = lookUp(reference.group(1));
      String field = reference.group(2);
      reference.appendReplacement(regex, "");
      regex.append(field == null ? pattern : "(?<" + field + ">" + pattern + ")");
      if (regex.length() > MAX_CHARACTERS) {
        throw new IllegalArgumentException(
            "a grok pattern expands to more than " + MAX_CHARACTERS + " characters");
      }
    }
    return reference.appendTail(regex).toString();
  }

  private String lookUp(String name) {
    String pattern = expanded.get(name);
    if (pattern == null) {
      String definition = written.get(name);
      if (definition == null) {
        throw new IllegalArgumentException(
            "missing value for name `"
                + name
                + "` in the dictionaries"
                + Refusals.hint(name, written.keySet()));
      }
      if (!expanding.add(name)) {
        throw new IllegalArgumentException("grok pattern `" + name + "` refers to itself");
      }
      pattern = expand(definition);
      expanded.put(name, pattern);
    }
    return pattern;
  }
}
