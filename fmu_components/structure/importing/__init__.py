"""`jounce reduce`: from the files of finite-element programs to a reduced body."""
