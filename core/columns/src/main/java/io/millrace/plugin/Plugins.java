package io.millrace.plugin;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;

/**
 * The extensions of a process: those on its class path, then those in its plugins folder. Of two
 * with one type the first counts, so a plugin cannot replace what is built in.
 */
public final class Plugins {
  private static final ClassLoader OWN = Plugins.class.getClassLoader();

  /** Only what is on the class path. */
  public static final Plugins BUILT_IN = new Plugins(List.of());

  private static final Map<Path, Plugins> OPENED =
      Collections.synchronizedMap(new LinkedHashMap<>());

  private final List<ClassLoader> loaders;
  private final Map<Class<?>, Map<String, Extension>> byKind = new ConcurrentHashMap<>();

  /** Why some of the folder's classes could not be loaded. */
  private final Set<String> faults = new ConcurrentSkipListSet<>();

  private Plugins(List<ClassLoader> loaders) {
    this.loaders = loaders;
  }

  /** Gives each jar, or folder of jars, in the folder its own class loader. */
  public static Plugins in(Optional<Path> folder) {
    if (folder.isEmpty()) {
      return BUILT_IN;
    }
    List<ClassLoader> loaders = new ArrayList<>();
    try {
      for (Path plugin : list(folder.get())) {
        List<URL> jars = new ArrayList<>();
        for (Path file : Files.isDirectory(plugin) ? list(plugin) : List.of(plugin)) {
          if (file.toString().endsWith(".jar")) {
            jars.add(file.toUri().toURL());
          }
        }
        loaders.add(new URLClassLoader(plugin.toString(), jars.toArray(URL[]::new), OWN));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Plugins plugins = new Plugins(List.copyOf(loaders));
    OPENED.putIfAbsent(folder.get(), plugins);
    return plugins;
  }

  /** What is built in, and then each folder as this process first opened it. */
  public static List<Plugins> opened() {
    return Lists.asList(BUILT_IN, OPENED.values().toArray(new Plugins[0]));
  }

  /** Those of the plugins folder, which may also hold JDBC drivers and morphline commands. */
  public List<ClassLoader> loaders() {
    return loaders;
  }

  /** The extension of a kind that has this type or alias. */
  public <T extends Extension> Optional<T> find(Class<T> kind, String type) {
    return Optional.ofNullable(byType(kind).get(type)).map(kind::cast);
  }

  /** Every extension of a kind, in the order of their types. */
  public <T extends Extension> List<T> all(Class<T> kind) {
    return byType(kind).entrySet().stream()
        .filter(each -> each.getKey().equals(each.getValue().type()))
        .map(each -> kind.cast(each.getValue()))
        .toList();
  }

  /**
   * The types and aliases of a kind as a message lists them: {@code a, b or c}, and any plugin that
   * is broken.
   */
  public String choices(Class<? extends Extension> kind) {
    return String.join(", ", byType(kind).keySet()).replaceFirst(", ([^,]*)$", " or $1")
        + String.join("", faults);
  }

  private Map<String, Extension> byType(Class<? extends Extension> kind) {
    return byKind.computeIfAbsent(kind, same -> load(kind));
  }

  private Map<String, Extension> load(Class<? extends Extension> kind) {
    Map<String, Extension> found = new TreeMap<>();
    add(ServiceLoader.load(kind, OWN), found);
    for (ClassLoader loader : loaders) {
      try {
        add(ServiceLoader.load(kind, loader), found);
      } catch (ServiceConfigurationError | LinkageError | RuntimeException e) {
        // Only the specs that need this plugin may fail.
        faults.add(
            ". The plugin "
                + loader.getName()
                + " cannot be loaded: "
                + Throwables.getRootCause(e));
      }
    }
    return found;
  }

  private static void add(Iterable<? extends Extension> extensions, Map<String, Extension> found) {
    for (Extension each : extensions) {
      found.putIfAbsent(each.type(), each);
      each.aliases().forEach(alias -> found.putIfAbsent(alias, each));
    }
  }

  /** By name, without the hidden entries through which Kubernetes swaps a volume's content. */
  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> !entry.getFileName().toString().startsWith("."))
          .sorted()
          .toList();
    }
  }
}
