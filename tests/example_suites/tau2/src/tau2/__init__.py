raise ImportError("The real one imports model clients here, which a sandbox should be spared.")
