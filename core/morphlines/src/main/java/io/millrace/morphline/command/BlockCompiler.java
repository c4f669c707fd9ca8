package io.millrace.morphline.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.codahale.metrics.Meter;
import com.codahale.metrics.health.HealthCheckRegistry;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.typesafe.config.Config;
import io.millrace.morphline.host.PluginClasses;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;
import org.slf4j.Logger;

/** Compiles Java source in memory, with the JDK's compiler. */
final class BlockCompiler {
  /** One class of each library that code may use. A launcher may hide them from the class path. */
  private static final List<Class<?>> LIBRARIES =
      List.of(
          JavaBlock.class,
          Record.class,
          Config.class,
          Splitter.class,
          Logger.class,
          Meter.class,
          HealthCheckRegistry.class,
          JsonNode.class,
          JsonParser.class,
          JsonProperty.class,
          Schema.class,
          Nullable.class);

  private BlockCompiler() {}

  static JavaBlock compile(String className, String source, PluginClasses plugins) {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw new IllegalArgumentException("needs a JDK, and this Java has no compiler");
    }
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    JavaFileObject unit =
        new SimpleJavaFileObject(address(className, ".java"), JavaFileObject.Kind.SOURCE) {
          @Override
          public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return source;
          }
        };
    List<String> options = List.of("-proc:none", "-classpath", classPath(plugins));
    try (MemoryFiles files = new MemoryFiles(compiler.getStandardFileManager(null, null, UTF_8))) {
      if (!compiler
          .getTask(Writer.nullWriter(), files, diagnostics, options, null, List.of(unit))
          .call()) {
        throw new IllegalArgumentException(
            "cannot compile script: "
                + diagnostics.getDiagnostics().stream()
                    .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
                    .map(each -> each.getMessage(Locale.ROOT))
                    .collect(Collectors.joining("; ")));
      }
      return PluginClasses.instantiate(
          files.loader(plugins).loadClass(className).asSubclass(JavaBlock.class));
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String classPath(PluginClasses plugins) {
    Stream<URL> libraries =
        LIBRARIES.stream().map(type -> type.getProtectionDomain().getCodeSource().getLocation());
    Stream<String> jars =
        Stream.concat(libraries, plugins.jars().stream())
            .filter(url -> url.getProtocol().equals("file"))
            .map(url -> Path.of(URI.create(url.toString())).toString());
    return Stream.concat(jars, Stream.of(System.getProperty("java.class.path")))
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static URI address(String className, String suffix) {
    return URI.create("memory:///" + className.replace('.', '/') + suffix);
  }

  private static final class MemoryFiles extends ForwardingJavaFileManager<JavaFileManager> {
    private final Map<String, ByteArrayOutputStream> classes = new HashMap<>();

    MemoryFiles(JavaFileManager standard) {
      super(standard);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        JavaFileManager.Location location,
        String className,
        JavaFileObject.Kind kind,
        FileObject sibling) {
      return new SimpleJavaFileObject(address(className, kind.extension), kind) {
        @Override
        public OutputStream openOutputStream() {
          return classes.computeIfAbsent(className, name -> new ByteArrayOutputStream());
        }
      };
    }

    ClassLoader loader(ClassLoader parent) {
      return new MemoryLoader(classes, parent);
    }
  }

  private static final class MemoryLoader extends ClassLoader {
    private final Map<String, ByteArrayOutputStream> classes;

    MemoryLoader(Map<String, ByteArrayOutputStream> classes, ClassLoader parent) {
      super(parent);
      this.classes = classes;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      ByteArrayOutputStream code = classes.get(name);
      if (code == null) {
        throw new ClassNotFoundException(name);
      }
      return defineClass(name, code.toByteArray(), 0, code.size());
    }
  }
}
