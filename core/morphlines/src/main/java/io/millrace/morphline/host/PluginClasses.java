package io.millrace.morphline.host;

import com.google.common.reflect.ClassPath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sees the engine's classes and those of every plugin. */
public final class PluginClasses extends ClassLoader {
  private final List<ClassLoader> plugins;

  PluginClasses(List<ClassLoader> plugins) {
    super(PluginClasses.class.getClassLoader());
    this.plugins = plugins;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    for (ClassLoader plugin : plugins) {
      if (plugin.getResource(name.replace('.', '/') + ".class") != null) {
        return plugin.loadClass(name);
      }
    }
    throw new ClassNotFoundException(name);
  }

  @Override
  protected @Nullable URL findResource(String name) {
    return plugins.stream()
        .map(plugin -> plugin.getResource(name))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    return Collections.enumeration(Stream.ofNullable(findResource(name)).toList());
  }

  public List<URL> jars() {
    return plugins.stream()
        .flatMap(
            plugin ->
                plugin instanceof URLClassLoader jars ? Stream.of(jars.getURLs()) : Stream.empty())
        .toList();
  }

  /** Loads a class of this type that can be instantiated, and runs none of its code. */
  public <T> Optional<Class<? extends T>> find(String name, Class<T> type) {
    try {
      Class<?> found = loadClass(name);
      boolean usable =
          type.isAssignableFrom(found)
              && !Modifier.isAbstract(found.getModifiers())
              && Stream.of(found.getConstructors()).anyMatch(each -> each.getParameterCount() == 0);
      return usable ? Optional.of(found.asSubclass(type)) : Optional.empty();
    } catch (ClassNotFoundException | NoClassDefFoundError | IncompatibleClassChangeError e) {
      // Jars often hold classes for libraries that are absent, and Kite passes over them too.
      return Optional.empty();
    }
  }

  public static <T> T instantiate(Class<T> type) {
    try {
      return type.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("cannot instantiate " + type.getName(), e);
    }
  }

  /** The names of the plugins' top-level classes. */
  List<String> scan() {
    List<String> names = new ArrayList<>();
    try {
      for (ClassLoader plugin : plugins) {
        if (plugin instanceof URLClassLoader jars) {
          try (URLClassLoader orphan = new URLClassLoader(jars.getURLs(), null)) {
            names.addAll(scan(orphan));
          }
        } else {
          names.addAll(scan(plugin));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return names;
  }

  private static List<String> scan(ClassLoader loader) throws IOException {
    return ClassPath.from(loader).getTopLevelClasses().stream()
        .map(ClassPath.ClassInfo::getName)
        .sorted()
        .toList();
  }
}
