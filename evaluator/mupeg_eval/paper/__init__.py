"""What a paper needs: one table and plots of several runs, and the references to cite."""
