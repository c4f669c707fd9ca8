package io.millrace.fleet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Users' own code. Each jar, or folder of jars, in the plugins folder has its own class loader. */
public final class Plugins {
  private Plugins() {}

  public static List<ClassLoader> loaders(Optional<Path> folder) {
    ClassLoader own = Plugins.class.getClassLoader();
    List<ClassLoader> loaders = new ArrayList<>();
    try {
      for (Path plugin : folder.isPresent() ? MountedFiles.list(folder.get()) : List.<Path>of()) {
        List<URL> jars = new ArrayList<>();
        for (Path file : Files.isDirectory(plugin) ? MountedFiles.list(plugin) : List.of(plugin)) {
          if (file.toString().endsWith(".jar")) {
            jars.add(file.toUri().toURL());
          }
        }
        loaders.add(new URLClassLoader(plugin.toString(), jars.toArray(URL[]::new), own));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return loaders;
  }
}
