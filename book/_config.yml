# build.py executes the notebooks with papermill and gives the results to Jupyter Book.
title: Reinforcement Learning in Backgammon
author: the gammon contributors
copyright: "2027"
only_build_toc_files: true

execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, smartquotes]

bibtex_bibfiles: [references.bib]

sphinx:
  extra_extensions: [sphinx-mathjax-offline]
  config:
    bibtex_reference_style: author_year
    html_copy_source: false
    html_theme_options:
      navbar_persistent: [] # else there are two search bars
      use_download_button: false # a staged page is not the notebook to run
    myst_dmath_allow_digits: false
    myst_heading_anchors: 3
    nb_code_prompt_hide: Hide the code
    nb_code_prompt_show: Show the code
    nb_merge_streams: true
    nb_render_markdown_format: myst
