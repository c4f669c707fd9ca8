package io.millrace.morphline.command.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import com.typesafe.config.Config;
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
final class GrokDictionary {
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

  /** A command's dictionary. Its resources and files are read once, if the policy allows. */
  static GrokDictionary of(Site site, Configs parameters) {
    Config config = site.config();
    List<String> resources = parameters.getStringList(config, "dictionaryResources", List.of());
    List<String> files = parameters.getStringList(config, "dictionaryFiles", List.of());
    String own = parameters.getString(config, "dictionaryString", "");
    Compilation compilation = site.compilation();
    return new GrokDictionary(
        compilation.once(
            List.of(resources, files, own),
            String.class,
            () -> read(compilation, resources, files, own)));
  }

  private static String read(
      Compilation compilation, List<String> resources, List<String> files, String own) {
    List<String> texts = new ArrayList<>();
    try {
      for (String name : resources) {
        compilation.require(Access.Kind.RESOURCE, name);
        URL resource = compilation.plugins().getResource(name);
        if (resource == null) {
          throw new IllegalArgumentException("cannot find dictionary resource " + name);
        }
        texts.add(Resources.toString(resource, UTF_8));
      }
      for (String name : files) {
        Path top = compilation.requireFile(Access.Kind.READ_FILE, name);
        try (Stream<Path> tree = Files.walk(top, FileVisitOption.FOLLOW_LINKS)) {
          for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
            compilation.require(Access.Kind.READ_FILE, file.toString());
            texts.add(new String(Files.readAllBytes(file), UTF_8));
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read a grok dictionary", e);
    }
    texts.add(own);
    return texts.stream()
        .map(text -> StringUtils.stripStart(text, "\uFEFF"))
        .collect(Collectors.joining("\n"));
  }

  /** Kite's wrapper allows group names that Java refuses, and the same name twice. */
  org.kitesdk.morphline.shaded.com.google.code.regexp.Pattern compile(String expression) {
    return org.kitesdk.morphline.shaded.com.google.code.regexp.Pattern.compile(expand(expression));
  }

  private String expand(String expression) {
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
